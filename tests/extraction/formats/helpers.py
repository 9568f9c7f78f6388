import pytest

from searchrelay import RelayError, extract


def get_extract_error(body, content_type=None):
    with pytest.raises(RelayError) as caught:
        extract(body, content_type=content_type)
    return caught.value
