"""Damages a perf.data in many ways. Each time, `jitsight report` must give a
profile or one error."""
import random
import subprocess
import sys

with open(sys.argv[1], "rb") as file:
    original = file.read()
chance = random.Random(1)
for attempt in range(25):
    data = bytearray(original)
    for _ in range(1 + attempt % 4):
        data[chance.randrange(8, len(data))] = chance.choice(
            [0, 1, 0x80, 0xff, chance.randrange(256)])
    with open("damaged", "wb") as file:
        file.write(data)
    run = subprocess.run(["jitsight", "report", "damaged"], text=True,
                         capture_output=True)
    is_profile = run.returncode == 0 and "in JIT code" in run.stdout
    is_error = run.returncode == 1 and run.stderr.count("error:") == 1
    if not (is_profile or is_error):
        sys.exit(f"attempt {attempt}: status {run.returncode}\n{run.stderr}")
