dnl SPDX-License-Identifier: GPL-3.0-or-later
dnl What eu-stacktrace needs, included by configure.ac.

AC_ARG_ENABLE([stacktrace],
  AS_HELP_STRING([--enable-stacktrace], [Enable eu-stacktrace]),
  [], [enable_stacktrace=no])
AM_CONDITIONAL([ENABLE_STACKTRACE],[test "x$enable_stacktrace" = "xyes"])

AC_LANG_PUSH([C])

AC_CHECK_HEADERS([linux/perf_event.h])
AM_CONDITIONAL(HAVE_PERF_EVENTS,
	       test "x$ac_cv_header_linux_perf_event_h" = xyes)

dnl eu-stacktrace prefers libiberty's demangler, which also knows Rust.
AC_ARG_WITH([libiberty],
AS_HELP_STRING([--without-libiberty],
	       [Do not demangle with libiberty in eu-stacktrace]),
	       [], [with_libiberty=check])
demangler_libs=
AS_IF([test "x$enable_demangler" = xyes], [demangler_libs=-lstdc++
  AS_IF([test "x$with_libiberty" != xno],
    [AC_CHECK_HEADERS([libiberty/demangle.h demangle.h],
      [AC_CHECK_LIB([iberty], [rust_demangle_callback],
	[demangler_libs=-liberty
	 AC_DEFINE([HAVE_LIBIBERTY], [1], [Defined if libiberty demangles])])
       break], [], [#define HAVE_DECL_BASENAME 1])])])
AS_IF([test "x$with_libiberty" = xyes && test "x$demangler_libs" != x-liberty],
      [AC_MSG_ERROR([libiberty not found, use --without-libiberty to disable.])])
AC_SUBST([demangler_libs])
AM_CONDITIONAL(HAVE_LIBIBERTY, test "x$demangler_libs" = x-liberty)

AC_LANG_POP([C])
