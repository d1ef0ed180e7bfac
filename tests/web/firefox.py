"""Drives a stock Firefox through its Marionette protocol. Playwright supports only its own patched build."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from fakes import wait_until

CONTROL_KEY, ENTER_KEY = "\ue009", "\ue007"


class Firefox:
    """A WebDriver session. Each message is JSON, preceded by its byte count and a colon."""

    def __init__(self, stream):
        self._stream = stream
        self._receive_message()  # the handshake
        self.send_command("NewSession")

    def send_command(self, name, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive_message()
        assert error is None, error
        return result.get("value")

    def evaluate_script(self, expression):
        return self.send_command("ExecuteScript", script=f"return {expression}", args=[])

    def wait_for_text(self, selector, expected):
        expression = f"document.querySelector({selector!r}).innerText"
        wait_until(lambda: expected in self.evaluate_script(expression))

    def click_element(self, selector):
        (element_id,) = self.send_command("FindElement", using="css selector", value=selector).values()
        self.send_command("ElementClick", id=element_id)

    def press_keys(self, *keys):
        """Press `keys` together."""
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys]
        self.send_command("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def _receive_message(self):
        byte_count = int(b"".join(iter(lambda: self._stream.read(1) or b":", b":")))
        return json.loads(self._stream.read(byte_count))


@contextmanager
def run_firefox(executable, profile_directory):
    """Yield a session and the environment of its X display. Headless Firefox has no system clipboard."""
    (profile_directory / "user.js").write_text('user_pref("marionette.port", 0);')
    port_path = profile_directory / "MarionetteActivePort"
    with ExitStack() as stack:

        def start_process(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, **options))
            stack.callback(process.terminate)
            return process

        display = start_process("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        environment = {**os.environ, "DISPLAY": f":{int(display.stdout.readline())}", "GDK_BACKEND": "x11"}
        start_process(executable, "--marionette", "--profile", profile_directory, env=environment)
        port = int(wait_until(lambda: port_path.exists() and port_path.read_text()))
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=120))
        yield Firefox(stack.enter_context(connection.makefile("rwb"))), environment
