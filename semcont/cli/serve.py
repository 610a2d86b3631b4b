"""semcont, with no command: the dashboard."""

import os
import socket
from argparse import Namespace
from importlib import import_module
from math import ceil

from streamlit.web import cli

from semcont.core.errors import InputError
from semcont.core.limits import VARIABLE, limits
from semcont.core.paths import BUNDLE
from semcont.ui import hosting


def main(args: Namespace) -> None:
    try:
        family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
        socket.create_server((args.host, args.port or 0), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"The dashboard cannot listen there ({error}). Choose another --host or --port.", "cannot_listen"
        ) from None
    # The rest is in .streamlit/config.toml, beside app.py.
    shown = "localhost" if args.host in ("0.0.0.0", "::") else args.host
    options = [f"--server.address={args.host}", f"--browser.serverAddress={shown}"]
    if args.limits is not None:
        os.environ[VARIABLE] = args.limits
    hosting.settle(args.host)
    if (allowed := limits()) and "STREAMLIT_SERVER_MAX_UPLOAD_SIZE" not in os.environ:
        # An upload passes through memory, before any quota can refuse it.
        options.append(f"--server.maxUploadSize={ceil(min(allowed.visitor_mb, allowed.job_mb / 6))}")
    if not os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS"):
        options += [f"--server.allowedHosts={name}" for name in hosting.names_for(args.host)]
    if args.port is not None:
        options.append(f"--server.port={args.port}")
    # Loaded now, so that the first visitor does not wait for them.
    for module in ("semcont.ui.explore", "semcont.runtimes.onnx.runtime", "skimage.segmentation.slic_superpixels"):
        import_module(module)
    cli.main(["run", str(BUNDLE / "app.py"), *options], standalone_mode=False)
