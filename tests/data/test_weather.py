import numpy as np
import pandas as pd

from mixnets.data import jfk_weather


def test_every_hour_has_a_row_and_gaps_stay_empty():
    weather = jfk_weather()
    assert (np.diff(weather.index) == pd.Timedelta(hours=1)).all()
    absent = weather.isna().all(axis=1).astype(int)
    assert (len(weather) - absent.sum(), (absent.diff() == 1).sum()) == (8706, 14)
    assert weather.index[0] == pd.Timestamp("2013-01-01 06:00", tz="UTC")
    assert weather["temperature"].max() == 98.06
    assert weather["humidity"].dropna().between(0, 100).all()


def test_each_call_returns_a_new_table():
    first = jfk_weather()
    first.iloc[0, 0] = -1000
    assert jfk_weather().iloc[0, 0] > 0
