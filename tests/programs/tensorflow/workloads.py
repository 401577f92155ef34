"""TensorFlow programs for a card of 8 GiB. Each ends with a line of JSON that has TensorFlow's own counters."""

import ctypes
import json
import os
import sys

import numpy as np
import tensorflow as tf

MIB = 2**20
PUSH, POP = 1, 2
annotate = ctypes.CDLL(None).gpumemtrace_annotate


def mebibytes(count):
    return tf.ones([count * MIB // 4])  # line: ones


@tf.function
def predict(batch, weights):
    with tf.name_scope("hidden"):
        hidden = tf.matmul(batch, weights)
    return tf.matmul(hidden, weights) + tf.matmul(batch, hidden)


def keras_model():
    layers = [tf.keras.layers.Dense(2048, activation="relu") for _ in range(3)]
    model = tf.keras.Sequential([tf.keras.Input((256,)), *layers, tf.keras.layers.Dense(4)])
    model.compile(optimizer=tf.keras.optimizers.Adam(jit_compile=False), loss="mse")
    return model


def train():
    eager = mebibytes(100)
    square = tf.ones((4096, 4096))
    annotate(PUSH, b"predicting", None, 0)
    result = predict(square, square)  # line: function
    annotate(POP, None, None, 0)
    with tf.device("GPU:1"):
        second = mebibytes(300)
    model = keras_model()
    model.fit(np.zeros((2048, 256), "float32"), np.zeros((2048, 4), "float32"), batch_size=256, verbose=0)
    return eager, square, result, second, model


def too_large():
    weights = tf.ones((24576, 24576))
    predict(weights, weights)  # line: too_large


class Stack:
    def __init__(self):
        self.weights = [tf.Variable(tf.random.normal((4096, 4096)) * 0.02) for _ in range(8)]

    def __call__(self, batch):
        for weight in self.weights:
            batch = tf.nn.relu(batch @ weight)  # line: limit
        return batch


def limit():
    """Neither the weights nor the activations that the tape keeps are a leak."""
    gpu = tf.config.list_physical_devices("GPU")[0]
    tf.config.set_logical_device_configuration(gpu, [tf.config.LogicalDeviceConfiguration(memory_limit=3000)])
    model = Stack()
    with tf.GradientTape():
        model(tf.ones((20480, 4096)))


def main(name):
    status, kept = 0, []
    try:
        kept.append(globals()[name]())
    except tf.errors.ResourceExhaustedError:
        status = 1
    gpus = tf.config.list_logical_devices("GPU")
    print(json.dumps([tf.config.experimental.get_memory_info(gpu.name) for gpu in gpus]), flush=True)
    os._exit(status)  # With all that is kept still live.


main(sys.argv[1])
