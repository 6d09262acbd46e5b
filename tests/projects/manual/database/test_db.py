import os
import socket


def test_total():
    socket.create_connection(("127.0.0.1", int(os.environ["DATABASE_PORT"]))).close()


def test_nothing():
    pass
