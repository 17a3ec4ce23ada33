from tests.stream.review.desk import browser, desk  # noqa: F401
