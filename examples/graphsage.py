"""Trains a two-layer GraphSAGE on Quadriga's batches. It needs the Python package and PyTorch.

The graph has four planted groups. A vertex's own features say little about its group, and its neighbours' say the rest.
"""

import numpy as np
import quadriga
import torch


def sage(linear: torch.nn.Linear, x: torch.Tensor, layer: quadriga.Layer) -> torch.Tensor:
    """In PyTorch Geometric, this is SAGEConv(...)((x, x[:layer.size[1]]), layer.edge_index)."""
    (source, target), targets = layer.edge_index, layer.size[1]
    sums = x.new_zeros(targets, x.shape[1]).index_add(0, target, x[source])
    means = sums / torch.bincount(target, minlength=targets).clamp(min=1)[:, None]
    return linear(torch.cat([x[:targets], means], dim=1))


random = np.random.default_rng(0)
torch.manual_seed(0)
groups = np.arange(4000) % 4
ends = random.integers(4000, size=(2, 100_000))
edge_index = torch.from_numpy(ends[:, (groups[ends[0]] == groups[ends[1]]) | (random.random(100_000) < 0.05)])
graph = quadriga.Graph(edge_index, undirected=True, vertices=4000)
train = graph.sample(torch.arange(3000), fanout=[10, 10], batch_size=256, shuffle=True)
test = graph.sample(torch.arange(3000, 4000), fanout=[10, 10], batch_size=256)
features = torch.from_numpy(np.eye(4)[groups] + 1.5 * random.standard_normal((4000, 4))).float()
labels = torch.from_numpy(groups)
print(f"accuracy of a vertex's own features: {(features.argmax(1) == labels).float().mean():.3f}")

first, second = torch.nn.Linear(8, 32), torch.nn.Linear(64, 4)
optimizer = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.02)


def predict(batch: quadriga.Batch) -> torch.Tensor:
    inner, outer = batch.layers
    return sage(second, sage(first, features[outer.nodes], outer).relu(), inner)


for epoch in range(3):
    for batch in train:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(predict(batch), labels[batch.seeds]).backward()
        optimizer.step()
right = sum(int((predict(batch).argmax(1) == labels[batch.seeds]).sum()) for batch in test)
print(f"accuracy of GraphSAGE on the held-out vertices: {right / 1000:.3f}")
