"""The shared cache on a real nginx, and on servers that misbehave."""

import ctypes
import signal
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from checkouts import ASSETC, ENVIRONMENT, GAME, AnyRemoteTests, SharingTest
from nginx_server import nginx

MANY = {f"j{number}.job": f"text {number}" for number in range(400)}
TOKEN = "s3cr3t-t0ken"
GUARD = f'if ($http_authorization != "Bearer {TOKEN}") {{ return 401; }}'


def xxh128(data):
    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    function.restype = type("Hash", (ctypes.Structure,), {"_fields_": [("halves", ctypes.c_uint64 * 2)]})
    return bytes(function(data, ctypes.c_size_t(len(data))))


class ServerTest(SharingTest):
    def serve(self, directives="", tls=False):
        self.log = self.root / "access.log"
        return self.enterContext(nginx(self.shared, directives, tls, self.log))

    def requests(self):
        """Since the last call, as [connection, method, path, status, authorization]."""
        lines = self.log.read_text().splitlines()
        self.log.write_text("")
        return [line.split(" ", 4) for line in lines]


class NginxTest(AnyRemoteTests, ServerTest):
    def setUp(self):
        super().setUp()
        self.url = self.serve()

    def test_one_thread_keeps_many_connections_and_reuses_them(self):
        self.checkout(MANY).build("--remote", self.url, "--remote-write")
        self.requests()
        self.assertEqual(self.checkout(MANY).build("-j1", "--remote", self.url)["ran"], [])
        requests = self.requests()
        self.assertEqual(len(requests), 800)
        self.assertIn(len({request[0] for request in requests}), range(8, 33))

    def test_a_result_is_sent_only_after_its_product(self):
        self.checkout({"a.job": "fill 900000 x"}).build("--remote", self.url, "--remote-write")
        self.assertEqual(
            [path.split(".")[1] for _, method, path, *_ in self.requests() if method == "PUT"],
            ["product", "result"],
        )


class SecrecyTest(ServerTest):
    def test_the_token_opens_the_server_and_is_never_shown_or_stored(self):
        url, checkout = self.serve(GUARD), self.checkout()
        refused = self.checkout().build("--remote", url, ASSETC_REMOTE_TOKEN=TOKEN + "-old")
        self.assert_one_warning(refused, "HTTP 401", "ASSETC_REMOTE_TOKEN")
        report = checkout.build(
            "--remote", url, "--remote-write", "--trace", "trace.json", ASSETC_REMOTE_TOKEN=TOKEN + "\r\n"
        )
        self.assertEqual(report["remote"]["sent"], 7)
        self.assertNotIn(TOKEN, refused["printed"] + report["printed"])
        self.assertEqual(
            [
                file
                for file in checkout.folder.rglob("*")
                if file.is_file() and TOKEN.encode() in file.read_bytes()
            ],
            [],
        )

    def test_a_password_and_a_query_are_used_and_not_shown(self):
        url = self.serve('if ($args != "key=hidden") { return 400; } return 403;')
        report = self.checkout().build("--remote", url.replace("//", "//me:hidden%40@") + "/?key=hidden")
        self.assert_one_warning(report, "HTTP 403")
        self.assertEqual(self.requests()[0][4], "Basic bWU6aGlkZGVuQA==")
        self.assertNotIn("hidden", report["printed"])

    def test_no_credential_follows_a_redirect_even_within_the_host(self):
        url = self.serve("location ~ ^/moved(/.*)$ { return 307 $1; }")
        self.checkout().build("--remote", url, "--remote-write")
        for moved, variables in ((url, {"ASSETC_REMOTE_TOKEN": TOKEN}), (url.replace("//", "//me:pw@"), {})):
            self.requests()
            self.assertEqual(self.checkout().build("--remote", moved + "/moved", **variables)["ran"], [])
            seen = {(status, authorization != "-") for *_, status, authorization in self.requests()}
            self.assertEqual(seen, {("307", True), ("200", False)})

    def test_a_server_cannot_ask_about_a_variable_that_the_command_does_not_declare(self):
        url, config = self.serve(), "[[commands]]\nmatch = '*.in'\nrun = ['true']\nenv = ['PUBLIC']"
        self.checkout({"a.in": ""}, config).build("--remote", url, "--remote-write")
        originals = {file: file.read_bytes()[:-16] for file in self.shared.glob("*.result")}
        for name, requests in ((b"PUBLIC", 3), (b"SECRET", 1)):
            for file, records in originals.items():
                records = records.replace(b"PUBLIC", name)
                file.write_bytes(records + xxh128(bytes.fromhex(file.stem)[::-1] + xxh128(records)))
            self.requests()
            self.assertEqual(self.checkout({"a.in": ""}, config).build("--remote", url)["trouble"], [])
            self.assertEqual(len(self.requests()), requests)

    def test_a_certificate_must_be_trusted_and_for_that_host(self):
        def certified(name):
            pem = self.root / f"{name[:2]}.pem"
            request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
            subprocess.run(
                [*request.split(), "-addext", f"subjectAltName={name}", "-keyout", f"{pem}.key", "-out", pem],
                check=True,
                capture_output=True,
            )
            return self.serve(f"ssl_certificate {pem}; ssl_certificate_key {pem}.key;", tls=True), str(pem)

        url, pem = certified("DNS:other.invalid")
        self.assert_one_warning(self.checkout().build("--remote", url, SSL_CERT_FILE=pem), "certificate")
        url, pem = certified("IP:127.0.0.1")
        self.assert_one_warning(
            self.checkout().build("--remote", url, ASSETC_REMOTE_TOKEN=TOKEN), "certificate"
        )
        self.assertEqual(self.requests(), [])
        self.assertEqual(
            self.checkout().build("--remote", url, "--remote-write", SSL_CERT_FILE=pem)["remote"]["sent"], 7
        )


class TroubleTest(ServerTest):
    def survives(self, url, words, files=MANY):
        checkout = self.checkout(files)
        report = checkout.build("--strict", "--remote", url, "--remote-write")
        self.assert_one_warning(report, words)
        self.assert_same_as_local(checkout, files)
        return report

    def mock(self, answer):
        handler = type(
            "Handler",
            (BaseHTTPRequestHandler,),
            {
                "do_GET": answer,
                "do_PUT": answer,
                "do_CONNECT": answer,
                "protocol_version": "HTTP/1.1",
                "log_message": lambda *_: None,
            },
        )
        server = type(
            "Server", (ThreadingHTTPServer,), {"request_queue_size": 128, "handle_error": lambda *_: None}
        )(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def silent_server(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        return listener, f"http://127.0.0.1:{listener.getsockname()[1]}"

    def test_a_server_that_is_down(self):
        unlistening = self.enterContext(socket.socket())
        unlistening.bind(("127.0.0.1", 0))
        self.survives(f"http://127.0.0.1:{unlistening.getsockname()[1]}", "cannot be reached")

    def test_a_server_that_never_answers(self):
        self.survives(self.silent_server()[1], "too slow")

    def test_a_server_that_answers_each_request_late(self):
        answered = []

        def late(handler):
            time.sleep(1.5)
            answered.append(handler.path)
            handler.wfile.write(b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n")

        self.survives(self.mock(late), "too slow")
        self.assertLess(len(answered), len(MANY))

    def test_a_server_that_trickles(self):
        files = {"large.job": GAME["large.job"]}
        self.checkout(files).build("--remote", self.folder_url, "--remote-write")
        self.survives(self.serve("limit_rate 4k;"), "too slow", files)

    def test_a_server_that_fails_or_answers_nonsense_is_soon_left_alone(self):
        for directive, words in (
            ("return 503;", "HTTP 503"),
            ("return 200 '<html>Sign in</html>';", "damaged"),
            ("return 302 /;", "without end"),
            ("return 304;", "HTTP 304"),
        ):
            with self.subTest(directive):
                self.survives(self.serve(directive), words)
                gets = [request for request in self.requests() if request[1] == "GET"]
                self.assertLess(len(gets), len(MANY))

    def test_a_server_that_breaks_off(self):
        def broken(handler):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort")
            handler.close_connection = True

        self.survives(self.mock(broken), "broke off")

    def test_a_proxy_that_refuses_is_named_and_never_sees_the_token_of_a_tunnel(self):
        seen = []

        def refuse(handler):
            seen.append((handler.command, "Authorization" in handler.headers))
            handler.wfile.write(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")

        proxy = self.mock(refuse)
        for url in (proxy, proxy.replace("http", "https")):
            report = self.checkout().build("--remote", url, all_proxy=proxy, ASSETC_REMOTE_TOKEN=TOKEN)
            self.assert_one_warning(report, "proxy with HTTP 407")
        self.assertEqual(set(seen), {("GET", True), ("CONNECT", False)})

    def test_a_server_that_refuses_uploads_is_still_read(self):
        self.checkout(MANY).build("--remote", self.folder_url, "--remote-write")
        report = self.survives(
            self.serve("location / { limit_except GET { deny all; } }"),
            "upload with HTTP 403",
            MANY | {"new.job": "text new"},
        )
        self.assertEqual(report["ran"], ["new.job"])

    def test_an_interrupt_ends_the_wait(self):
        listener, url = self.silent_server()
        with subprocess.Popen(
            [ASSETC, "build", "--remote", url],
            cwd=self.checkout().folder,
            env=ENVIRONMENT,
            stderr=subprocess.PIPE,
        ) as build:
            with listener.accept()[0]:
                build.send_signal(signal.SIGINT)
                self.assertEqual(build.communicate(timeout=30)[1], b"assetc: interrupted\n")
        self.assertEqual(build.returncode, 130)
