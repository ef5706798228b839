"""near.py MILLISECONDS PERCENT [OPTION OF report...]

Fails unless the samples of the recording add up to so much, give or take.
"""
import json
import subprocess
import sys

wanted, margin = float(sys.argv[1]), float(sys.argv[2]) / 100
report = json.loads(subprocess.check_output(
    ["jitsight", "report", "--json", *sys.argv[3:]]))
found = report["total"] / 1e6
print(f"{found:.0f} ms in {report['samples']} samples, of {wanted:.0f}")
sys.exit(report["unit"] != "ns" or abs(found - wanted) > margin * wanted)
