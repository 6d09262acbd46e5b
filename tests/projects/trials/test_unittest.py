import unittest

import shared


class Database(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.database = shared.make_database()

    def test_database(self):
        shared.empty_database(self.database)


class Closed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shared.make_database()
        cls.addClassCleanup(shared.close_database)

    def test_tear_down(self):
        pass


class File(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.path = shared.make_file()

    def test_file(self):
        shared.read_file(self.path)


class Socket(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for end in shared.make_socket():
            cls.addClassCleanup(end.close)

    def test_socket(self):
        shared.use_socket()
