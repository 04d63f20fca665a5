"""What stands behind the proxy: an echoing WebSocket, and a download of any size."""

import sys

from aiohttp import web

_PIECE = bytes(2**20)


async def _echo(request: web.Request) -> web.StreamResponse:
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    async for message in socket:
        await socket.send_bytes(message.data)
    return socket


async def _download(request: web.Request) -> web.StreamResponse:
    megabytes = int(request.match_info["megabytes"])
    response = web.StreamResponse(headers={"Content-Length": str(megabytes * len(_PIECE))})
    await response.prepare(request)
    for _ in range(megabytes):
        await response.write(_PIECE)
    return response


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.get("/echo", _echo), web.get("/download/{megabytes}", _download)])
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None)
