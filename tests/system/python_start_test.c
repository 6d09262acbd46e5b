// Plain `darn fix` starts in Python projects of many shapes.
#include "os/file.h"
#include "support/darn.h"

#define FIX "fix", "--json", "--jobs", "1", "--first"
#define run_in(folder, ...)                                                                        \
    launch((Launch){folder, WORDS("env", "-u", "VIRTUAL_ENV", "-u", "CONDA_PREFIX", __VA_ARGS__),  \
                    release_paths("PATH=" SYSTEM_PROGRAMS)})
#define plain_darn(folder, ...) run_in(folder, DARN_BINARY, __VA_ARGS__)
#define django_darn(folder, ...)                                                                   \
    run_in(folder, release_paths("PYTHONPATH=" PINNED_DJANGO), DARN_BINARY, __VA_ARGS__)

static const char buggy[] = "def is_adult(age):\n    return age > 18\n";
static const char documented[] = "def is_adult(age):\n"
                                 "    \"\"\"\n    >>> ages = [17, 18, 40]\n"
                                 "    >>> [is_adult(age) for age in ages]\n"
                                 "    [False, True, True]\n    \"\"\"\n    return age > 18\n";
static const char cases[] =
    "from framework import Base\nfrom shop.ages import is_adult\nclass Ages(Base):\n"
    "    def test_ages(self):\n"
    "        self.assertEqual([is_adult(a) for a in (17, 18, 40)], [False, True, True])\n";

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void put_shop(const char *folder, const char *test_path) {
    put(folder, "framework.py", "from unittest import TestCase as Base\n");
    put(folder, "shop/__init__.py", "");
    put(folder, "shop/ages.py", buggy);
    put(folder, test_path, cases);
}

// It has no packages, so neither pytest.
static void make_environment(const char *folder, const char *path) {
    assert_status(run_in(folder, "/usr/bin/python3", "-m", "venv", "--without-pip", path), 0);
}

static void assert_patched(Ran ran, int status, const char *runner) {
    assert_status(ran, status);
    assert_field(ran.json, "/baseline/runner", runner);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static void unittest_runs_what_pytest_cannot(void **state) {
    put_shop(*state, "shop/tests.py");
    assert_patched(plain_darn(*state, FIX), 0, "unittest");
    put(*state, "pytest.toml", "[pytest]\n");
    assert_patched(plain_darn(*state, FIX), 0, "pytest");
    make_environment(*state, ".venv");
    put(*state, "shop/test_plain.py", "def test_plain(): pass\n");
    Ran ran = plain_darn(*state, FIX);
    assert_patched(ran, 0, "unittest");
    assert_contains(darn_field(ran.json, "/notes"), "shop/test_plain.py");
}

static void a_file_that_cannot_be_imported_is_set_aside(void **state) {
    put_shop(*state, "test_ages.py");
    put(*state, "test_extra.py", "import absent_package\n");
    Ran ran = plain_darn(*state, FIX);
    assert_patched(ran, 1, "pytest");
    assert_field(ran.json, "/status", "partial");
    assert_contains(ran.output, "test_extra.py cannot be loaded (ModuleNotFoundError");
    ran = plain_darn(*state, FIX, "--test", "test_ages");
    assert_patched(ran, 0, "pytest");
    assert_contains(darn_field(ran.json, "/notes"), "test_extra.py");
    make_environment(*state, ".venv");
    assert_patched(plain_darn(*state, FIX, "--apply"), 1, "unittest");
    put(*state, "shop/ages.py", "def is_adult(age):\n    return age >= 18\n");
    ran = plain_darn(*state, "check", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/failed_tests", "[\"test_extra\"]");
    ran = plain_darn(*state, FIX);
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), "absent_package");
}

// The first edit that lets the file load leaves its test failing.
static void an_error_while_loading_is_repaired_with_the_tests_behind_it(void **state) {
    put(*state, "limits.py", "AGES = [16, 18]\nADULT = AGES[2]\n");
    put(*state, "test_other.py",
        "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n");
    put(*state, "test_limits.py",
        "import limits, unittest\nclass A(unittest.TestCase):\n"
        "    def test_a(self): self.assertEqual((limits.AGES, limits.ADULT), ([16, 18], 16))\n");
    put(*state, "fix.diff",
        "--- a/limits.py\n+++ b/limits.py\n@@ -2 +2 @@\n-ADULT = AGES[2]\n+ADULT = AGES[0]\n");
    for (int has_pytest = 1; has_pytest >= 0; has_pytest--) {
        Ran ran = plain_darn(*state, FIX);
        assert_status(ran, 0);
        assert_contains(darn_field(ran.json, "/patches/0/diff"), "+ADULT = AGES[0]");
        ran = plain_darn(*state, "check", "--json", "--no-vetting", "fix.diff");
        assert_status(ran, 0);
        assert_field(ran.json, "/results/0/flags", "[]");
        make_environment(*state, ".venv");
    }
}

static void a_file_is_not_mended_while_a_class_in_it_cannot_be_collected(void **state) {
    put(*state, "limits.py", "def first(ages):\n    return ages[1]\n");
    put(*state, "test_limits.py",
        "import limits, pytest\nAGE = limits.first([16])\ndef test_a(): assert AGE == 16\n"
        "class TestB:\n    @pytest.mark.parametrize('absent', [1])\n    def test_b(self): pass\n");
    put(*state, "test_other.py", "def test_c(): pass\n");
    Ran ran = plain_darn(*state, FIX, "--budget", "10", "--no-vetting");
    assert_status(ran, 1);
    assert_field(ran.json, "/baseline/failing", "[\"test_limits.py\"]");
}

static void doctests_are_tests(void **state) {
    put(*state, "shop/__init__.py", "");
    put(*state, "shop/ages.py", documented);
    put(*state, "shop/testing.py", "");
    assert_patched(plain_darn(*state, FIX), 0, "doctest");
    put(*state, "weaken.diff",
        "--- a/shop/ages.py\n+++ b/shop/ages.py\n@@ -5 +5 @@\n"
        "-    [False, True, True]\n+    [False, False, True]\n");
    Ran ran = plain_darn(*state, "check", "--json", "--no-vetting", "weaken.diff");
    assert_contains(darn_field(ran.json, "/results/0/flags/0"), "changes doctests");
    put(*state, "tox.ini", "[testenv]\ncommands = pytest --doctest-modules shop {posargs}\n");
    assert_patched(plain_darn(*state, FIX), 0, "pytest");
    file_remove(path_join(test_arena(), *state, "tox.ini"));
    put(*state, "test_docs.py",
        "import doctest, shop.ages\n"
        "def load_tests(loader, tests, pattern):\n    return doctest.DocTestSuite(shop.ages)\n");
    assert_patched(plain_darn(*state, FIX), 0, "unittest");
}

static void a_readme_may_be_the_only_test(void **state) {
    put(*state, "ages.py", buggy);
    put(*state, "README.rst",
        ">>> from ages import is_adult\n>>> is_adult(17), is_adult(18), is_adult(40)\n"
        "(False, True, True)\n");
    assert_patched(plain_darn(*state, FIX), 0, "doctest");
}

// Its migration adds the row that the tests read, and so shows a database that a test has flushed.
static void put_django_site(const char *folder) {
    put(folder, "config/__init__.py", "");
    put(folder, "config/settings.py",
        "SECRET_KEY = 'none'\nINSTALLED_APPS = ['shop']\n"
        "DEFAULT_AUTO_FIELD = 'django.db.models.AutoField'\n"
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db'}}\n");
    put(folder, "shop/__init__.py", "");
    put(folder, "shop/models.py",
        "from django.db import models\nclass Person(models.Model):\n"
        "    age = models.IntegerField()\n"
        "    def is_adult(self):\n        return self.age > 18\n");
    put(folder, "shop/migrations/__init__.py", "");
    put(folder, "shop/migrations/0001_initial.py",
        "from django.db import migrations, models\nclass Migration(migrations.Migration):\n"
        "    operations = [migrations.CreateModel('Person', [\n"
        "        ('id', models.AutoField(primary_key=True)), ('age', models.IntegerField())]),\n"
        "        migrations.RunSQL('insert into shop_person (age) values (17)')]\n");
    put(folder, "shop/tests.py",
        "from django.test import TestCase, TransactionTestCase\nfrom shop.models import Person\n"
        "class Ages(TestCase):\n    def test_ages(self):\n"
        "        Person.objects.bulk_create([Person(age=18), Person(age=40)])\n"
        "        self.assertEqual([p.is_adult() for p in Person.objects.order_by('age')],\n"
        "                         [False, True, True])\n"
        "class Flushes(TransactionTestCase):\n    def test_child(self):\n"
        "        self.assertFalse(Person.objects.create(age=3).is_adult())\n");
}

static void assert_warm(Ran ran, const char *runner) {
    assert_patched(ran, 0, runner);
    assert_field(ran.json, "/baseline/total", "2");
    assert_field(ran.json, "/notes", "[]");
}

static void django_starts_from_manage_py(void **state) {
    const char *site = path_join(test_arena(), *state, "site");
    put_django_site(site);
    put(site, "manage.py",
        "import os, sys\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'config.settings')\n"
        "from django.core.management import execute_from_command_line\n"
        "execute_from_command_line(sys.argv)\n");
    assert_warm(django_darn(*state, FIX), "Django");
    put(*state, "pytest.ini", "[pytest]\npython_files = tests.py\n");
    assert_warm(django_darn(*state, FIX), "pytest");
    Ran ran =
        django_darn(site, "check", "--json", "--test-command", "./manage.py test shop -k ages");
    assert_field(ran.json, "/results/0/failed_tests", "[\"shop.tests.Ages.test_ages\"]");
}

static void django_starts_from_settings_or_a_script(void **state) {
    put_django_site(*state);
    put(*state, "tox.ini", "[testenv]\ncommands = django-admin test --settings=config.settings\n");
    Ran ran = django_darn(*state, "check", "--json");
    assert_field(ran.json, "/results/0/passed_tests", "[\"shop.tests.Flushes.test_child\"]");
    put(*state, "runtests.py",
        "import django, os, sys\nfrom django.test.runner import DiscoverRunner\n"
        "os.environ['DJANGO_SETTINGS_MODULE'] = 'config.settings'\ndjango.setup()\n"
        "sys.exit(DiscoverRunner().run_tests(['shop.tests.Ages']))\n");
    ran = django_darn(*state, "check", "--json");
    assert_field(ran.json, "/results/0/passed_tests", "[]");
    assert_field(ran.json, "/results/0/failed_tests", "[\"shop.tests.Ages.test_ages\"]");
}

// The name that Poetry and Hatch give a project's path.
static const char *id_of(const char *root) {
    Ran ran = run_in(root, "/usr/bin/python3", "-c",
                     ("import base64, hashlib, os\nprint(base64.urlsafe_b64encode("
                      "hashlib.sha256(os.getcwdb()).digest())[:8].decode(), end='')"));
    return ran.output;
}

static void the_environments_of_tools_are_found(void **state) {
    Arena *arena = test_arena();
    const char *root = path_join(arena, *state, "work/shop");
    put(root, "pyproject.toml", "[project]\nname = 'shop'\n");
    put(root, "ages.py", buggy);
    put(root, "test_a.py",
        "import sys, unittest\nclass A(unittest.TestCase):\n"
        "    def test_a(self): self.fail(sys.prefix)\n");
    put(*state, "work/pyproject.toml", "[tool.uv.workspace]\nmembers = ['shop']\n");
    put(*state, ".config/pypoetry/config.toml", "[virtualenvs]\npath = \"{cache-dir}/own\"\n");
    put(root, ".pdm-python", path_join(arena, *state, "for-pdm/bin/python"));
    make_environment(root, ".tox/lint");
    // Each is preferred to those before it.
    const char *places[] = {
        "work/shop/.tox/py39",
        "work/shop/.tox/py311",
        format(arena, ".local/share/hatch/env/virtual/shop/%s/shop", id_of(root)),
        format(arena, ".cache/pypoetry/own/shop-%s-py3.11", id_of(root)),
        "for-pdm",
        "work/.venv",
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        make_environment(*state, places[i]);
        Ran ran =
            run_in(root, "-u", "XDG_CONFIG_HOME", "-u", "XDG_CACHE_HOME", "-u", "XDG_DATA_HOME",
                   format(arena, "HOME=%s", (char *)*state), DARN_BINARY, "check");
        assert_status(ran, 1);
        assert_contains(ran.output, path_name(places[i]));
    }
}

static void the_sources_come_before_a_copy_that_tox_installed(void **state) {
    Arena *arena = test_arena();
    make_environment(*state, ".tox/py3");
    Ran ran = run_in(*state, ".tox/py3/bin/python", "-c",
                     "import site; print(site.getsitepackages()[0], end='')");
    put_shop(ran.output, "unused.py");
    put_shop(path_join(arena, *state, "src"), "../tests/test_ages.py");
    assert_patched(plain_darn(*state, FIX), 0, "unittest");
}

static void a_line_that_is_not_understood_is_named(void **state) {
    put_shop(*state, "test_ages.py");
    put(*state, "shop/ages.py", "def is_adult(age):\n    age = (age +\n0)\n    return age > 18\n");
    put(*state, "shop/future.py", "def f(a):\n    return a ?? 1\n");
    Ran ran = plain_darn(*state, FIX);
    assert_patched(ran, 0, "pytest");
    assert_contains(darn_field(ran.json, "/notes"), "shop/future.py:2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(unittest_runs_what_pytest_cannot),
        test_in_folder(a_file_that_cannot_be_imported_is_set_aside),
        test_in_folder(an_error_while_loading_is_repaired_with_the_tests_behind_it),
        test_in_folder(a_file_is_not_mended_while_a_class_in_it_cannot_be_collected),
        test_in_folder(doctests_are_tests),
        test_in_folder(a_readme_may_be_the_only_test),
        test_in_folder(django_starts_from_manage_py),
        test_in_folder(django_starts_from_settings_or_a_script),
        test_in_folder(the_environments_of_tools_are_found),
        test_in_folder(the_sources_come_before_a_copy_that_tox_installed),
        test_in_folder(a_line_that_is_not_understood_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
