"""HTCondor: a submit description, matched against the ClassAds of slots."""
