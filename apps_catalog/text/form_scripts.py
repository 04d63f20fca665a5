"""What a page must allow for an app's form.js."""

from csp.constants import UNSAFE_EVAL, UNSAFE_INLINE
from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse

# Real form.js files bundle libraries that add styles and compile templates.
_LOOSER_POLICY = csp_update({"script-src": [UNSAFE_EVAL], "style-src": [UNSAFE_INLINE]})


def allow_form_scripts(request: HttpRequest, page: HttpResponse) -> None:
    _LOOSER_POLICY(lambda _: page)(request)
