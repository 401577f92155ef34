"""Runs each argument as a cell of a real kernel, and prints what the notebook would show."""

import sys

from jupyter_client.manager import KernelManager


def show(message):
    assert message["msg_type"] != "error", message["content"]
    print(message["content"].get("text", ""), end="")


manager = KernelManager(transport="ipc")
manager.start_kernel()
try:
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)
    for cell in sys.argv[1:]:
        client.execute_interactive(cell, output_hook=show, timeout=60)
finally:
    manager.shutdown_kernel()
