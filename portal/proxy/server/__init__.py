"""The ASGI application that carries traffic between browsers and jobs."""
