"""Serves the site on a free port, which it prints.  Threads keep their connections."""

from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.wsgi import get_wsgi_application

THREADS = 3


class QuietHandler(WSGIRequestHandler):
    def log_request(self, *args):
        pass


server = make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=QuietHandler)
print(server.server_port, flush=True)
for _ in range(THREADS):
    Thread(target=server.serve_forever).start()
