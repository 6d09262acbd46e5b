"""Ages, in whole years."""

DAYS_IN_WEEK = 7


def age_in(year, born):
    return year - born


# Whether someone may vote.
def is_adult(age):
    return age >= 18
