"""What a search box means."""

from django.db.models import Q

_MAX_WORDS = 10


def matching(text: str, *columns: str) -> Q:
    """Every word is in one of the columns, in any letter case."""
    words = text.replace("\0", "").split()[:_MAX_WORDS]
    return Q(
        *(Q(*((f"{each}__icontains", word) for each in columns), _connector=Q.OR) for word in words)
    )
