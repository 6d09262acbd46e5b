AC_INIT([span], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects no-dependencies])
AC_PROG_CC
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
