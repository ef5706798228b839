"""Changes one number of JITLinkLayout in a copy of the plugin.

    set-layout.py PLUGIN COPY FIELD VALUE
"""
import re
import subprocess
import sys

FIELDS = """DeleteSlot FinalizeSlot ConfigureSlot ContextArgument Dylib
OldResponsibility NewResponsibility BufferStart NextByte SlabEnd SlabList
SlabCount FirstName BlockAddress BlockSection BlockData BlockSize
SectionProtection""".split()

plugin, copy, field, value = sys.argv[1:]
listing = subprocess.check_output(
    ["llvm-readelf", "-W", "--sections", "--symbols", plugin], text=True)
address, size, section = re.search(
    r": (\w+) +(\d+) OBJECT .* (\d+) jitsight_layout$", listing, re.M).groups()
assert int(size) == len(FIELDS), "this list is out of step with Layout.h"
start, offset = re.search(rf"\[ *{section}\] \S+ +\S+ +(\w+) (\w+)",
                          listing).groups()

with open(plugin, "rb") as file:
    contents = bytearray(file.read())
place = int(address, 16) - int(start, 16) + int(offset, 16)
contents[place + FIELDS.index(field)] = int(value)
with open(copy, "wb") as file:
    file.write(contents)
