"""The peer for 64-bit CSR to COO, which cuSPARSE does not offer: PyTorch on the shapes of bench-graph csr-to-coo 28."""

import statistics
import time

import torch

ENTRIES = 2**28


def median_seconds(offsets: torch.Tensor) -> float:
    entries = int(offsets[-1])
    times = []
    for _ in range(12):
        torch.cuda.synchronize()
        start = time.perf_counter()
        torch.repeat_interleave(offsets.diff(), output_size=entries)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    torch.manual_seed(0)
    uniform = 1 - torch.rand(ENTRIES // 16, dtype=torch.float64, device="cuda")
    shapes = {
        "rows of 16": torch.full((ENTRIES // 16,), 16, device="cuda"),
        "rows of 2": torch.full((ENTRIES // 2,), 2, device="cuda"),
        "power law": (2 * uniform ** (-1 / 1.1)).clamp(max=ENTRIES // 64).long(),
    }
    for name, lengths in shapes.items():
        offsets = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
        print(f"CSR to COO, {name}, 64-bit, {int(offsets[-1])} entries: PyTorch {1e3 * median_seconds(offsets):.3f} ms")


if __name__ == "__main__":
    main()
