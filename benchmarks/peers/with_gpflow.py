"""GPflow's side of the speed benchmark. Its variants are `graph` and `xla`."""

from __future__ import annotations

from typing import Any

import gpflow
import numpy as np
import tensorflow as tf
import tf_keras
from serve import PREDICTION_CHUNK, Call, Problem, serve


def kernel(p: Problem) -> Any:
    kind = gpflow.kernels.SquaredExponential if p.kernel == "rbf" else gpflow.kernels.Matern52
    return kind(lengthscales=np.full(p.x.shape[1], p.x.shape[1] ** 0.5))


def svgp(p: Problem) -> Any:
    gaussian = p.likelihood == "gaussian"
    noise = gpflow.likelihoods.Gaussian(0.1) if gaussian else gpflow.likelihoods.Bernoulli()
    return gpflow.models.SVGP(kernel(p), noise, p.z, num_data=len(p.x))


class Stepper:
    """Each call takes one step and returns its loss. `scale` multiplies the step sizes.

    With `natural`, q takes a natural-gradient step and Adam moves the rest, as in GPflow's manual.
    The step's length grows from 1e-4 to 0.1 at first, as Salimbeni et al. (2018) advise.
    """

    def __init__(self, p: Problem, model: Any, natural: bool = False) -> None:
        self.problem, self.rng, self.steps, self.scale = p, np.random.default_rng(0), 0, 1.0
        rate, gamma = tf.Variable(0.0), tf.Variable(0.0, dtype=tf.float64)
        adam = tf_keras.optimizers.legacy.Adam(rate)
        natural_gradient = gpflow.optimizers.NaturalGradient(gamma)
        gpflow.set_trainable([model.q_mu, model.q_sqrt], not natural)

        @tf.function(jit_compile=p.variant == "xla")
        def update(x: Any, y: Any, sizes: Any) -> Any:
            rate.assign(tf.cast(sizes[0], tf.float32))
            gamma.assign(sizes[1])
            closure = model.training_loss_closure((x, y), compile=False)
            if natural:
                natural_gradient.minimize(closure, [(model.q_mu, model.q_sqrt)])
            with tf.GradientTape() as tape:
                loss = closure()
            variables = model.trainable_variables
            adam.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
            return loss

        self.update = update

    def __call__(self) -> Any:
        rows = self.problem.draw(self.rng)
        gamma = 10.0 ** min(-1, -4 + self.steps / 20)
        self.steps += 1
        sizes = self.scale * np.array([0.01, gamma])
        return self.update(self.problem.x[rows], self.problem.y[rows], sizes)


def step(p: Problem) -> Call:
    return Stepper(p, svgp(p))


def natural_step(p: Problem) -> Call:
    return Stepper(p, svgp(p), natural=True)


def collapsed(p: Problem) -> Call:
    model = gpflow.models.SGPR((p.x, p.y), kernel(p), p.z, noise_variance=0.1)

    @tf.function(jit_compile=p.variant == "xla")
    def evaluate() -> Any:
        with tf.GradientTape() as tape:
            loss = model.training_loss()
        return loss, tape.gradient(loss, model.trainable_variables)

    return lambda: evaluate()[0].numpy()


def predict(p: Problem) -> Call:
    compiled = tf.function(svgp(p).posterior().predict_f, jit_compile=p.variant == "xla")
    x = tf.constant(p.x[:PREDICTION_CHUNK])
    return lambda: compiled(x)[1].numpy()


if __name__ == "__main__":
    makers = {"step": step, "natural": natural_step, "collapsed": collapsed, "predict": predict}
    serve(gpflow.__version__, makers)
