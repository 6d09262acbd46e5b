def pytest_runtest_setup():
    import shared
    shared.count("hook")
