"""Adapts the program in SOURCE to a judge that uses a different calling protocol.

testlib: INPUT OUTPUT ANSWER, exit code 0 or 1, and the verdict text on stderr.
ICPC: INPUT ANSWER FEEDBACK_DIR/, the output on stdin, and exit code 42 or 43.
"""

import os
import re
import sys
import traceback
from pathlib import Path

# The points that mean full marks, or 0 if points up to 1 are a fraction and others a percentage.
MAX_POINTS = 0
IS_ONE_POINT_PARTIAL = False
IS_VALIDATOR = False
IS_INTERACTOR = False
USES_ICPC_PROTOCOL = False
JUDGE_USES_ICPC_PROTOCOL = False
SOURCE = ""
VERDICT_PATTERN = r"(?m)^(ok|wrong answer|wrong output format|unexpected eof|FAIL|points|partially correct)\b"


def run_program() -> int:
    """Executes SOURCE and returns its exit code, or 3 on an uncaught exception."""
    try:
        code = compile(SOURCE, "program", "exec")
        exec(code, {"__name__": "__main__", "__file__": __file__})  # noqa: S102
    except SystemExit as system_exit:
        if isinstance(system_exit.code, int):
            return system_exit.code
        if system_exit.code is not None:
            print(system_exit.code, file=sys.stderr)
            return 1
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        return 3
    return 0


def compute_score(exit_code: int, message: str) -> float:
    """Returns the output's score as a fraction of 1, or -1 if the program itself failed."""
    if USES_ICPC_PROTOCOL:
        return {42: 1, 43: 0}.get(exit_code, -1)
    points = re.search(r"points (\d*\.?\d+(?:[eE][-+]?\d+)?)", message)
    if message.startswith(f"partially correct ({exit_code})"):
        return exit_code / 100
    if message.startswith("partially correct"):
        return 0
    if exit_code == 7 and points:
        number = float(points[1])
        is_percentage = number > 1 or (number == 1 and IS_ONE_POINT_PARTIAL)
        return number / (MAX_POINTS or (100 if is_percentage else 1))
    return {0: 1, 1: 0, 2: 0, 4: 0, 8: 0}.get(exit_code, -1)


def main() -> int:
    if IS_VALIDATOR:
        return run_program() or 42
    message_file = Path("judgemessage.txt")
    if JUDGE_USES_ICPC_PROTOCOL:
        answer_path, feedback_directory = sys.argv[2:4]
        message_file, output_file = feedback_directory / message_file, Path(feedback_directory, "output.txt")
        if not IS_INTERACTOR:
            output_file.write_bytes(sys.stdin.buffer.read())
        sys.argv[2:4] = str(output_file), answer_path
    elif USES_ICPC_PROTOCOL:
        output_path, answer_path = sys.argv[2:4]
        if not IS_INTERACTOR:
            os.dup2(os.open(output_path, os.O_RDONLY), 0)
        sys.argv[2:4] = answer_path, "./"

    # Redirect stderr to `message_file`, because the judge's stderr must start with the verdict.
    original_stderr = sys.stderr
    message_file.write_text("")
    with message_file.open("a", encoding="utf-8") as sys.stderr:
        exit_code = run_program()
    sys.stderr = original_stderr
    message = message_file.read_text(encoding="utf-8", errors="replace")
    # Skip any debug output before the last verdict line.
    message = message[max((match.start() for match in re.finditer(VERDICT_PATTERN, message)), default=0) :]
    score = compute_score(exit_code, message)
    if JUDGE_USES_ICPC_PROTOCOL:
        return 3 if score < 0 else 43 if score < 1 else 42
    # Hydro obeys `score(N)` and `status(N)` in a message, which may quote the contestant's output.
    message = message[:2000].replace("(", "[").replace(")", "]")
    if 0 < score < 1:
        # The epsilon keeps a judge from rounding 0.29 * 100 down to 28.
        print(f"points {score + 1e-12:.12f}", message, file=original_stderr)
        return 7
    verdict = "FAIL " if score < 0 else "wrong answer " if score < 1 else "ok "
    print(message if message.startswith(verdict) else verdict + message, file=original_stderr)
    return 3 if score < 0 else 1 if score < 1 else 0


sys.exit(main())
