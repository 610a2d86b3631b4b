FROM python:3.12-slim

# cpu, or gpu for PyPI's torch, which brings its CUDA libraries.
ARG DEVICE=cpu
ARG EXTRAS=heic,dicom,nifti,edf,wfdb,hf
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1

RUN useradd --create-home --uid 1000 semcont && install -d -o semcont -g semcont /data
USER semcont
WORKDIR /home/semcont
ENV PATH=/home/semcont/venv/bin:$PATH

# The dependencies first, so that a change to the code does not install them again.
COPY --chown=semcont requirements.txt constraints.txt ./
RUN python -m venv venv && pip install --constraint constraints.txt uv \
    && uv pip install --python venv --constraints constraints.txt --requirements requirements.txt \
       $([ "$DEVICE" = cpu ] && echo --torch-backend cpu)
COPY --chown=semcont . source
RUN uv pip install --python venv --constraints constraints.txt "./source[$EXTRAS]" && rm -r source

# It listens on every address, so the limits for visitors are on. For yourself alone, add: -e SEMCONT_LIMITS=off
ENV SEMCONT_HOME=/data HF_HOME=/data/huggingface TORCH_HOME=/data/torch STREAMLIT_SERVER_HEADLESS=true
VOLUME /data
EXPOSE 8501
HEALTHCHECK --start-period=60s CMD python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=20)"
CMD ["semcont", "--host", "0.0.0.0", "--port", "8501"]
