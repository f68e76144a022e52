"""A private nginx with WebDAV on loopback, for as long as a `with` block lasts."""

import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

# Where ./dev unpacks servers.
TOOLS = Path(__file__).resolve().parents[2] / "build/tools"
LOG_FORMAT = "$connection $request_method $uri $status $http_authorization"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def accepts(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(files: Path, directives: str = "", tls: bool = False, log: Path | None = None) -> Iterator[str]:
    """Serves the folder `files`, and gives its URL."""
    files.mkdir(exist_ok=True)
    port = free_port()
    with tempfile.TemporaryDirectory(dir=files.parent) as prefix:
        Path(prefix, "nginx.conf").write_text(
            f"""
            daemon off; master_process off; pid nginx.pid;
            events {{}}
            http {{
              {" ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))}
              log_format short '{LOG_FORMAT}';
              access_log {f'"{log}" short' if log else "off"};
              server {{
                listen 127.0.0.1:{port} {"ssl" * tls};
                root "{files}";
                dav_methods PUT;
                client_max_body_size 0;
                log_not_found off;
                {directives}
              }}
            }}"""
        )
        server = subprocess.Popen(
            [TOOLS / "usr/sbin/nginx", "-p", prefix, "-c", "nginx.conf", "-e", "error.log"]
        )
        try:
            while not accepts(port):
                if server.poll() is not None:
                    raise OSError("nginx did not start: " + Path(prefix, "error.log").read_text())
                time.sleep(0.01)
            yield f"http{'s' * tls}://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()
