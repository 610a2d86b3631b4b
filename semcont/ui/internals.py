"""The two things that Streamlit has no public API for. Check both when its version is raised."""

from streamlit import net_util
from streamlit.runtime.scriptrunner import get_script_run_ctx


def never_look_up_own_address() -> None:
    """Streamlit asks the internet for its address whenever a page of another origin tries to connect."""
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


def release_upload(file_id: str) -> None:
    """Streamlit holds each upload in memory until its visitor leaves."""
    if context := get_script_run_ctx():
        getattr(context.uploaded_file_mgr, "remove_file", lambda *_: None)(context.session_id, file_id)
