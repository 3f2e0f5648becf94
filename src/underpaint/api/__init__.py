"""The library's calls. The command and the page are thin layers over them.

Each module is imported only when one of its calls is used, which a short command notices.
"""
