import sys

import heyoka

angle, speed = heyoka.make_vars("angle", "speed")
pendulum = heyoka.taylor_adaptive(
    [(angle, speed), (speed, -9.8 * heyoka.sin(angle))], [2.0, 0.0])
pendulum.propagate_until(100_000.0)
print(f"{pendulum.state[0]:.3f}")
sys.exit(3)
