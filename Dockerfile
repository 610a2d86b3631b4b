FROM python:3.12-slim

# cpu, or gpu for PyPI's torch, which brings its CUDA libraries.
ARG DEVICE=cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

RUN useradd --create-home --uid 1000 semcont && install -d -o semcont -g semcont /data
USER semcont
WORKDIR /home/semcont
ENV PATH=/home/semcont/venv/bin:$PATH

# The dependencies first, so that a change to the code does not install them again.
COPY --chown=semcont requirements.txt .
RUN python -m venv venv \
    && if [ "$DEVICE" = cpu ]; then pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu; fi \
    && pip install -r requirements.txt
COPY --chown=semcont . source
RUN pip install './source[heic]' && rm -r source

ENV SEMCONT_HOME=/data HF_HOME=/data/huggingface TORCH_HOME=/data/torch STREAMLIT_SERVER_HEADLESS=true
VOLUME /data
EXPOSE 8501
HEALTHCHECK --start-period=60s CMD python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=20)"
CMD ["semcont", "--host", "0.0.0.0", "--port", "8501"]
