"""Logarithm and exponential in float32, for the inner loops of kernels.

A call to the C library's `log` stops a loop from using vector instructions. These versions are
plain arithmetic on the bits of the number, without branches.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from surprisecli.jit import inline

f32 = np.float32
i32 = np.int32


def _bitcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@intrinsic
def _bits(typing_context: Any, value: Any) -> Any:
    return types.int32(types.float32), _bitcast


@intrinsic
def _from_bits(typing_context: Any, bits: Any) -> Any:
    return types.float32(types.int32), _bitcast


@inline
def log(x: f32) -> f32:
    """Natural logarithm of a positive, normal float32, good to 2e-7 of max(1, |result|)."""
    # Split x into 2^exponent * (1 + t), with 1 + t between sqrt(1/2) and sqrt(2).
    bits = _bits(x)
    exponent = i32(i32(bits - i32(0x3F3504F3)) >> i32(23))
    t = _from_bits(i32(bits - i32(exponent << i32(23)))) - f32(1)
    p = f32(0.0881406259)  # A least-squares fit to (ln(1 + t) - t) / t^2.
    p = p * t + f32(-0.143391682)
    p = p * t + f32(0.149026814)
    p = p * t + f32(-0.165649537)
    p = p * t + f32(0.199630895)
    p = p * t + f32(-0.250020419)
    p = p * t + f32(0.333339271)
    p = p * t + f32(-0.499999877)
    return f32(exponent) * f32(0.6931471805599453) + (t + t * t * p)


@inline
def exp(x: f32) -> f32:
    """Exponential of a float32 between -87 and 87, good to 1e-5 of the result."""
    octaves = np.floor(x * f32(1.4426950408889634) + f32(0.5))
    t = x - octaves * f32(0.6931471805599453)
    p = f32(1 / 24) + t * (f32(1 / 120) + t * f32(1 / 720))
    p = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * (f32(1 / 6) + t * p)))
    return p * _from_bits(i32(i32(i32(octaves) + i32(127)) << i32(23)))
