"""The conventional way to write this dashboard: st.slider, a whole rerun, scikit-learn refits and
three plotly.express charts. The live benchmark measures the product against it."""

import os

import numpy as np
import pandas as pd
import plotly.express as px
import streamlit as st
from sklearn.linear_model import Lasso, SGDRegressor, lasso_path
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

st.set_page_config(layout="wide")
frame = st.cache_data(pd.read_csv)(os.environ["BASELINE_TABLE"])
lam = 10 ** st.sidebar.slider("λ", -3.0, 0.0, -2.0)
rate = 10 ** st.sidebar.slider("Learning rate", -5.0, -2.0, -3.0)
batch = st.sidebar.slider("Batch size", 1, 256, 32)
stamp = f"{lam:.4g} {rate:.4g} {batch}"

x, x_test, y, y_test = train_test_split(
    frame.drop(columns="y"), frame["y"], test_size=0.2, random_state=0
)
scaler = StandardScaler().fit(x)
x, x_test, y = scaler.transform(x), scaler.transform(x_test), y.to_numpy()

lambdas, coefs, _ = lasso_path(x, y - y.mean())
path = pd.DataFrame(coefs.T, index=pd.Index(lambdas, name="λ"), columns=frame.columns[:-1])
lasso = Lasso(lam).fit(x, y)
predicted = lasso.predict(np.vstack([x, x_test]))

descent = SGDRegressor(penalty=None, learning_rate="constant", eta0=rate)
losses = []
for rows in np.random.default_rng(0).integers(len(y), size=(100, batch)):
    descent.partial_fit(x[rows], y[rows])
    losses.append(np.mean((descent.predict(x) - y) ** 2) / 2)

figures = [
    px.line(path, log_x=True, title=stamp).add_vline(lam),
    px.scatter(x=predicted, y=np.append(y, y_test) - predicted, title=stamp),
    px.line(y=losses, title=stamp),
]
for column, figure in zip(st.columns(3), figures, strict=True):
    column.plotly_chart(figure)
