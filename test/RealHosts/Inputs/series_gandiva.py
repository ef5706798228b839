import sys

import pyarrow
from pyarrow import gandiva

real = pyarrow.float64()
batch = pyarrow.record_batch([pyarrow.array(range(1, 50_001), real)], ["x"])
build = gandiva.TreeExprBuilder()
x = build.make_field(batch.schema.field("x"))

# A continued fraction: x + 1 / (x + 1 / (x + ...)).
fraction = x
for _ in range(30):
    inverse = build.make_function(
        "divide", [build.make_literal(1.0, real), fraction], real)
    fraction = build.make_function("add", [x, inverse], real)
projector = gandiva.make_projector(
    batch.schema, [build.make_expression(fraction, pyarrow.field("y", real))],
    pyarrow.default_memory_pool())
for _ in range(100):
    column, = projector.evaluate(batch)
print(f"{column[0].as_py():.3f}")
sys.exit(3)
