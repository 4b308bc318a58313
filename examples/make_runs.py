"""Print runs.csv: made-up training runs, from the besiroglu law with 0.6% noise."""

import numpy as np

rng = np.random.default_rng(0)
print("params,tokens,compute,loss")
for compute in (1e18, 3e18, 1e19, 3e19, 1e20, 3e20, 1e21, 3e21):
    for params in np.sqrt(compute / 120) * np.geomspace(1 / 6, 6, 11):
        tokens = compute / (6 * params)
        loss = (1.8172 + 482.01 / params**0.3478 + 2085.43 / tokens**0.3658) * np.exp(rng.normal(0, 0.006))
        print(f"{params:.0f},{tokens:.0f},{compute:.0e},{loss:.4f}")
