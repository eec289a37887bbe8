"""JSON messages to and from the supervisor, in the frames of core/system/sockets.cpp."""

import json
import socket
import struct
from collections.abc import Iterator
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]

SOCKET = 3
_FRAME = struct.Struct("=II")
_MARK = 0x57535031


class Channel:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=SOCKET)
        self._socket.set_inheritable(False)

    def __iter__(self) -> Iterator[Message]:
        """The requests, until the supervisor has gone."""
        while frame := self._socket.recv(_FRAME.size, socket.MSG_WAITALL):
            _, length = _FRAME.unpack(frame)
            yield json.loads(self._socket.recv(length, socket.MSG_WAITALL))

    def send(self, message: Message) -> None:
        body = encode(message)
        self._socket.sendall(_FRAME.pack(_MARK, len(body)) + body)

    def receive_descriptor(self) -> int:
        return socket.recv_fds(self._socket, 1, 1)[1][0]

    def detach(self) -> None:
        """Leaves the descriptor to a forked child, which has another use for its number."""
        self._socket.detach()


def encode(message: Message) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace")
