"""Programs in JAX. Each prints JAX's own counters for every GPU, also after an OOM, and then leaves at once."""

import json
import os
import sys
import traceback

import jax
import jax.numpy as jnp
import numpy
from jax.sharding import Mesh, NamedSharding, PartitionSpec

MIB = 1 << 20
STEPS = 9


def from_host(mebibytes, where=None):
    return jax.device_put(numpy.zeros((mebibytes, MIB // 4), numpy.float32), where)  # line: from_host


def loss_of(weights, images):
    hidden = jax.lax.conv(images, weights["filter"], (1, 1), "SAME").reshape(len(images), -1)
    hidden, _ = jax.lax.scan(lambda carried, layer: (jnp.tanh(carried @ layer), None), hidden, weights["layers"])
    return jnp.mean(hidden**2)


def update(weights, images):
    loss, gradients = jax.value_and_grad(loss_of)(weights, images)
    return jax.tree.map(lambda weight, gradient: weight - 0.1 * gradient, weights, gradients), loss


def train():
    shapes = {"filter": (4, 3, 3, 3), "layers": (4, 1024, 1024)}
    weights = {name: jax.device_put(numpy.zeros(shape, numpy.float32)) for name, shape in shapes.items()}
    step = jax.jit(update, donate_argnums=0)
    for _ in range(STEPS):
        images = jax.device_put(numpy.zeros((512, 3, 16, 16), numpy.float32))
        weights, loss = step(weights, images)  # line: step
        float(loss)
    return weights, images, loss


@jax.jit
def double(rows):
    return 2 * rows


@jax.jit
def total(rows):
    return rows.sum(axis=0)


def two_gpus():
    for _ in range(STEPS):
        rows = from_host(64, NamedSharding(Mesh(jax.devices(), "rows"), PartitionSpec("rows")))
        doubled = double(rows)  # line: double
        summed = total(doubled).block_until_ready()  # line: total
    return rows, doubled, summed


def fill_a_list():
    return jax.block_until_ready([jnp.ones((8, MIB // 4)) for _ in range(24)])  # line: fill


def leak():
    rows, kept = from_host(8), []
    for _ in range(30):
        rows = double(rows)
        kept.append(total(rows).block_until_ready())  # line: keep
    return kept


def keep_every_result():
    history = [from_host(256)]
    while True:
        history.append(double(history[-1]).block_until_ready())  # line: history


def log_seldom():
    """The loop goes on after the OOM, until it first waits for a result."""
    rows, history = from_host(256), []
    for _ in range(60):
        double(from_host(1)).block_until_ready()
        rows = double(rows)
        history.append(rows + 1)  # line: seldom
    print(float(rows[0, 0]), float(history[-1][0, 0]))


@jax.jit
def repeat(rows):
    return jnp.tile(rows, (9000, 1))


def too_large():
    repeat(from_host(1)).block_until_ready()  # line: too_large


def main():
    held, status = None, 0
    try:
        held = globals()[sys.argv[1]]()
    except jax.errors.JaxRuntimeError:
        traceback.print_exc()
        status = 1
    jax.block_until_ready(held)
    print(json.dumps([device.memory_stats() for device in jax.devices()]), flush=True)
    os._exit(status)


main()
