"""Prints the state that earlier runs could have modified, then performs the action named on stdin."""

import atexit
import builtins
import math
import os
import sys
import threading
import time

action = sys.stdin.read(30)
print(math.pi, sys.getrecursionlimit(), os.environ.get("SEEN"), hasattr(builtins, "seen"))
print(__name__, sys.argv[1:], sorted(os.listdir()), os.umask(0o077), sorted(globals()))


class PrintingFinalizer:
    def __del__(self):
        print("finalized")


def measure_recursion_depth():
    try:
        return measure_recursion_depth() + 1
    except RecursionError:
        return 0


if action == "mutate":
    math.pi = builtins.seen = 3
    os.environ["SEEN"] = "yes"
    sys.setrecursionlimit(50)
    os.umask(0o027)
    os.mkdir("subdirectory")
    os.chdir("subdirectory")
    sys.stdout = None
elif action == "raise":
    raise ValueError("no")
elif action == "exit":
    sys.exit(259)
elif action == "exit-with-message":
    sys.exit("no")
elif action == "os-exit":
    os._exit(4)
elif action == "thread":
    threading.Timer(0.02, print, ["late"]).start()
elif action == "at-exit":
    atexit.register(print, "last")
elif action == "unclosed-stream":
    stream = os.fdopen(os.dup(2), "w")
    stream.write("buffered")
elif action == "unclosed-file":
    stream = os.fdopen(os.open("written", os.O_WRONLY | os.O_CREAT), "w")
    stream.write("buffered")
elif action == "finalizer":
    finalizable = PrintingFinalizer()
elif action == "depth":
    print(measure_recursion_depth())
elif action == "close":
    sys.stdin.close()
    sys.stdout.close()
elif action == "raw":
    os.write(1, os.pread(0, 9, 0))
elif action == "cpu":
    while time.process_time() < 5:
        pass
elif action == "sleep":
    time.sleep(5)
elif action == "large-output":
    print("x" * (5 << 20))
elif action in ("allocate-50m", "allocate-200m"):
    allocation = b"x" * ((50 if action == "allocate-50m" else 200) << 20)
