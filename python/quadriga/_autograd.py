"""Synthesis and its adjoint as functions of PyTorch, which must be imported already.

A coefficient with m > 0 stands for that of -m too. So the gradient of a synthesis is the adjoint with those doubled,
and the gradient of the adjoint is a synthesis with those halved.
"""

from typing import Any

import torch


class Synthesis(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, alm: torch.Tensor, plan: Any) -> torch.Tensor:
        context.plan = plan
        return plan.synthesis(alm.detach())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.plan.adjoint(gradient) * context.plan._multiplicities(gradient), None


class Adjoint(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, maps: torch.Tensor, plan: Any) -> torch.Tensor:
        context.plan = plan
        return plan.adjoint(maps.detach())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.plan.synthesis(gradient / context.plan._multiplicities(gradient)), None
