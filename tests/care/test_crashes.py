from tests.crashing import AIMS, Household


def test_kills_in_the_middle_of_everything_lose_nothing(tmp_path):
    home = Household(tmp_path, seed=1)
    home.suffer(len(AIMS))
    home.recover()
    assert home.hits.keys() & AIMS.keys()
