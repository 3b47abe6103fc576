from reportgen.publish.changes import changes


def results(n=30, rejected=True, p=0.01, **estimates):
    coefficients = {name: {"estimate": value, "std_error": 1.0} for name, value in estimates.items()}
    return {
        "models": {"m": {"n": n, "coefficients": coefficients}},
        "hypotheses": {"h": {"rejected": rejected, "p_value": p}},
    }


def test_flips_come_first_then_rows_then_the_largest_moves():
    before = results(a=1.0, b=1.0, c=1.0, old=1.0)
    after = results(n=28, rejected=False, p=0.2, a=1.00002, b=5.0, c=1.0 + 1e-12, new=1.0)
    assert changes(before, after) == [
        "conclusion flipped: hypothesis 'h' was rejected (p = 0.01), now not rejected (p = 0.2)",
        "model 'm': 30 -> 28 rows",
        "model 'm': new is new",
        "model 'm': old is gone",
        "model 'm': b 1 -> 5",
        "model 'm': a 1 -> 1.00002",
    ]


def test_undefined_values_are_named():
    said = changes(results(p=0.0, a=None), results(rejected=None, p=None, a=2.0))
    assert said[0].endswith("was rejected (p < 1e-300), now undefined")
    assert said[1] == "model 'm': a NA -> 2"


def test_a_first_build_has_no_changes_and_a_long_list_is_cut():
    assert changes({}, results(a=1.0)) == []
    before, after = (results(**{f"x{j}": value for j in range(20)}) for value in (1.0, 2.0))
    assert changes(before, after)[8:] == ["and 12 more changes"]
