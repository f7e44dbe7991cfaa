"""Five published files, read as they are, give their published coefficients."""

import numpy as np
import pytest

from exercises.features import add_intercept
from exercises.ols import LinearRegression
from exercises.optimize import newton
from exercises.tables import read_dataset


def logistic(X, y):
    return newton(add_intercept(X), y).theta


def least_squares(data):
    model = LinearRegression().fit(data.X, data.y)
    return [model.intercept_, *model.coef_]


def test_admissions(reference_data):
    data = read_dataset(reference_data / "real/binary.csv", "admit")
    X = np.column_stack([data.X[:, :2], data.X[:, [2]] == [2, 3, 4]])
    published = [-3.989979, 0.002264, 0.804038, -0.675443, -1.340204, -1.551464]
    assert logistic(X, data.y) == pytest.approx(published, abs=5e-7)


def test_challenger(reference_data):
    path = reference_data / "real/challenger_data.csv"
    data = read_dataset(path, features="temperature", drop_incomplete=True)
    assert (len(data.y), data.dropped_lines) == (23, (5, 26))
    assert logistic(data.X, data.y) == pytest.approx([15.0429, -0.2322], abs=5e-5)


def test_haberman(reference_data):
    data = read_dataset(reference_data / "real/haberman.csv", positive=2)
    published = [-1.861625, 0.019899, -0.009784, 0.088442]
    assert logistic(data.X, data.y) == pytest.approx(published, abs=5e-7)


def test_auto(reference_data):
    path = reference_data / "real/Auto.data"
    data = read_dataset(path, "mpg", ["horsepower"], drop_incomplete=True)
    assert (len(data.y), data.dropped_lines) == (392, (34, 128, 332, 338, 356))
    assert least_squares(data) == pytest.approx([39.935861, -0.157845], abs=5e-7)


def test_wine(reference_data):
    data = read_dataset(reference_data / "real/winequality-red.csv", -1, ["alcohol"])
    assert least_squares(data) == pytest.approx([1.87497, 0.36084], abs=5e-6)
