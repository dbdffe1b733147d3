"""Constrained problems with published optima, from CEC 2006 (Liang and others) and Hock and Schittkowski (1981)."""

import dataclasses


@dataclasses.dataclass
class Constrained:
    formula: str
    bounds: str
    constraints: list[str]
    optimum: float
    more: tuple[str, ...] = ()

    def arguments(self) -> list[str]:
        return [f"--formula={self.formula}", f"--bounds={self.bounds}", *self.more,
                *(f"--constraint={text}" for text in self.constraints)]

    def is_reached_by(self, value: float) -> bool:
        """To the 6 or 7 digits that are published."""
        return abs(value - self.optimum) <= 2e-6 * max(abs(self.optimum), 0.1)


# The optima are those of exact equalities. CEC's own list allows them to be off by 1e-4.
PROBLEMS = {
    "g01": Constrained(
        "5*sum(i=1:4, x[i] - x[i]^2) - sum(i=5:13, x[i])", "0:1," * 9 + "0:100,0:100,0:100,0:1",
        ["2*x1+2*x2+x10+x11<=10, 2*x1+2*x3+x10+x12<=10, 2*x2+2*x3+x11+x12<=10, x10<=8*x1, x11<=8*x2, x12<=8*x3",
         "x10<=2*x4+x5, x11<=2*x6+x7, x12<=2*x8+x9"], -15),
    "g03": Constrained("-sqrt(n)^n*prod(i=1:n, x[i])", "0:1", ["sum(i=1:n, x[i]^2) == 1"], -1, ("--dim=10",)),
    "g05": Constrained(
        "3*x1 + 1e-6*x1^3 + 2*x2 + 2e-6/3*x2^3", "0:1200,0:1200,-0.55:0.55,-0.55:0.55",
        ["abs(x3 - x4) <= 0.55", "1000*sin(-x3-0.25) + 1000*sin(-x4-0.25) + 894.8 == x1",
         "1000*sin(x3-0.25) + 1000*sin(x3-x4-0.25) + 894.8 == x2",
         "1000*sin(x4-0.25) + 1000*sin(x4-x3-0.25) + 1294.8 == 0"], 5126.4981),
    "g06": Constrained("(x1-10)^3 + (x2-20)^3", "13:100,0:100",
                       ["(x1-5)^2 + (x2-5)^2 >= 100", "(x1-6)^2 + (x2-5)^2 <= 82.81"], -6961.81388),
    "g10": Constrained(
        "x1 + x2 + x3", "100:1e4,1e3:1e4,1e3:1e4" + ",10:1000" * 5,
        ["0.0025*(x4+x6) <= 1, 0.0025*(x5+x7-x4) <= 1, 0.01*(x8-x5) <= 1, x1*x6 >= 833.33252*x4 + 100*x1 - 83333.333",
         "x2*x7 >= 1250*x5 + x2*x4 - 1250*x4, x3*x8 >= 1250000 + x3*x5 - 2500*x5"], 7049.24802),
    "g11": Constrained("x1^2 + (x2-1)^2", "-1:1", ["x2 == x1^2"], 0.75),
    "g13": Constrained("exp(x1*x2*x3*x4*x5)", "-2.3:2.3,-2.3:2.3" + ",-3.2:3.2" * 3,
                       ["sum(i=1:5, x[i]^2) == 10", "x2*x3 == 5*x4*x5", "x1^3 + x2^3 + 1 == 0"], 0.0539498),
    "g14": Constrained(
        "-6.089*x1 - 17.164*x2 - 34.054*x3 - 5.914*x4 - 24.721*x5 - 14.986*x6 - 24.1*x7 - 10.708*x8 - 26.662*x9"
        " - 22.179*x10 + sum(i=1:10, x[i]*log(x[i]/sum(j=1:10, x[j])))", "0:10",
        ["x1+2*x2+2*x3+x6+x10 == 2", "x4+2*x5+x6+x7 == 1", "x3+x7+x8+2*x9+x10 == 1"], -47.76109),
    "g15": Constrained("1000 - x1^2 - 2*x2^2 - x3^2 - x1*x2 - x1*x3", "0:10",
                       ["x1^2 + x2^2 + x3^2 == 25", "8*x1 + 14*x2 + 7*x3 == 56"], 961.715172),
    "hs71": Constrained("x1*x4*(x1+x2+x3) + x3", "1:5", ["x1*x2*x3*x4 >= 25", "sum(i=1:4, x[i]^2) == 40"], 17.0140173),
}
