"""Calls commonly used standard library APIs, and prints "done" if all succeed."""

import asyncio
import datetime
import faulthandler
import mmap
import os
import resource
import secrets
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from pathlib import Path

if resource.getrlimit(resource.RLIMIT_STACK)[1] == resource.RLIM_INFINITY:
    resource.setrlimit(resource.RLIMIT_STACK, (2**29, -1))
resource.setrlimit(resource.RLIMIT_CPU, (100, 100))
resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
sys.setrecursionlimit(10**6)
threading.stack_size(2**27)

with ThreadPoolExecutor() as executor:
    assert sum(executor.map(abs, [-3, 4])) == 7
pool = ThreadPool(2)
assert sum(pool.map(abs, [-3, 4])) == 7
pool.close()
pool.join()
assert asyncio.run(asyncio.sleep(0.001, 7)) == 7

with tempfile.TemporaryFile() as anonymous_file, tempfile.NamedTemporaryFile() as named_file:
    assert anonymous_file.write(b"7") == named_file.write(b"7") == 1
with tempfile.TemporaryDirectory() as directory:
    Path(directory, "a").touch()
    shutil.copyfile(Path(directory, "a"), Path(directory, "b"))
    sqlite3.connect(Path(directory, "c")).execute("create table numbers (n)").connection.close()
assert mmap.mmap(-1, 1 << 20).write(b"7") == 1

faulthandler.enable()
signal.setitimer(signal.ITIMER_REAL, 100)
assert time.process_time() > 0 and os.times() and datetime.datetime.now().astimezone()
assert os.cpu_count() and os.sched_getaffinity(0) and os.nice(0) < 20
assert secrets.token_bytes() and uuid.uuid4()
print("done")
