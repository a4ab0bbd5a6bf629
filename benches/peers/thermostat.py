"""Trains a GRU as a thermostat with a dead band, and prints the machine that autex finds in it.

The heater goes on below 18.7 degrees and off from 21.4. A second input is noise.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import torch
from safetensors.torch import save_file

ON_BELOW, OFF_FROM = 18.7, 21.4
MEAN, SPREAD = 20.0, 2.0


def trajectories(count: int, length: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Temperatures that wander about their mean, each with noise; and whether the heater is on."""
    temp = MEAN + SPREAD * torch.randn(count)
    is_on = torch.zeros(count, dtype=torch.bool)
    inputs, labels = [], []
    for _ in range(length):
        temp = MEAN + 0.95 * (temp - MEAN) + 0.6 * torch.randn(count)
        is_on = (temp < ON_BELOW) | (is_on & (temp < OFF_FROM))
        inputs.append(torch.stack([temp, torch.randn(count)], 1))
        labels.append(is_on.float())
    return torch.stack(inputs, 1), torch.stack(labels, 1)


def trained(steps: int) -> torch.nn.Module:
    net = torch.nn.Module()
    net.rnn, net.head = torch.nn.GRU(2, 16, batch_first=True), torch.nn.Linear(16, 1)
    optimiser = torch.optim.Adam(net.parameters(), 2e-2)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        inputs, labels = trajectories(32, 40)
        scaled = (inputs - torch.tensor([MEAN, 0])) / torch.tensor([SPREAD, 1])
        logits = net.head(net.rnn(scaled)[0])[..., 0]
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    print(f"The GRU is right on {((logits > 0) == labels).float().mean():.1%} of its last batch.")
    return net


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=1000)
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        torch.manual_seed(seed)
        with tempfile.TemporaryDirectory() as folder:
            network, table = Path(folder, "gru.safetensors"), Path(folder, "trajectory.csv")
            save_file(trained(arguments.steps).state_dict(), network)
            rows = (f"{temp:.2f},{noise:.2f}\n" for temp, noise in trajectories(1, 4000)[0][0])
            table.write_text("temp,noise\n" + "".join(rows))
            flags = f"--scale temp={MEAN},{SPREAD} --actuator heater=off,on --assume usual"
            command = [arguments.autex, "rules", table, "--model", network, *flags.split()]
            subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
