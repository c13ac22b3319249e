import pytest

from stylegauge import UserError
from stylegauge.builders.grid import Cell, parse_alpha


@pytest.mark.parametrize(
    ("alpha", "text"),
    [(0, "0.0"), (1, "1.0"), ("0.250", "0.25"), (3 * 0.2, "0.6"), (1e-5, "0.00001"), ("-0", "0.0")],
)
def test_a_name_has_the_shortest_exact_decimal(alpha, text):
    cell = Cell(3, parse_alpha(alpha))
    assert cell.name == f"alpha{text}_k3"
    assert Cell.from_name(cell.name) == cell


@pytest.mark.parametrize("alpha", [-0.1, 1.01, 40, "nan", "inf", "0,4", ""])
def test_alpha_must_be_from_zero_to_one(alpha):
    with pytest.raises(UserError, match="from 0 to 1"):
        parse_alpha(alpha)
