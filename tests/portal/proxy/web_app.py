"""A web app for the proxy to reach, on loopback."""

import asyncio
import hashlib
import threading

from aiohttp import WSMsgType, web

PIECE = bytes(2**20)


class WebApp:
    def __init__(self):
        self.requests, self.close_codes = [], []
        self.pieces_sent, self.is_streaming = 0, False
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._run(self._start())

    def close(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    async def _start(self):
        self._runner = web.ServerRunner(web.Server(self._answer), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]

    async def _answer(self, request):
        self.requests.append(request)
        if "status" in request.query:
            headers = [each.split(": ", 1) for each in request.query.getall("header", [])]
            return web.Response(status=int(request.query["status"]), headers=headers)
        if request.path.endswith("/silent"):
            await asyncio.Future()
        if request.headers.get("Upgrade"):
            return await self._echo(request)
        if request.path.endswith("/endless"):
            return await self._endless(request)
        digest = hashlib.sha256()
        async for piece in request.content.iter_any():
            digest.update(piece)
        return web.json_response({"path": request.raw_path, "digest": digest.hexdigest()})

    async def _endless(self, request):
        response = web.StreamResponse()
        await response.prepare(request)
        self.is_streaming = True
        try:
            while True:
                await response.write(PIECE)
                self.pieces_sent += 1
        except ConnectionError:
            return response
        finally:
            self.is_streaming = False

    async def _echo(self, request):
        socket = web.WebSocketResponse(protocols=["second"], max_msg_size=0)
        await socket.prepare(request)
        async for message in socket:
            if message.data == "close":
                await socket.close(code=4001, message=b"as asked")
            elif message.type is WSMsgType.TEXT:
                await socket.send_str(message.data)
            else:
                await socket.send_bytes(message.data)
        self.close_codes.append(socket.close_code)
        return socket
