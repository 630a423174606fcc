"""Django's settings. What a user may change comes from the environment: see docs/settings.md."""

import os

from django.utils.functional import lazy

from voxloom.site import environment, home

VOXLOOM_HOME = home.chosen_home()
VOXLOOM_CACHE_BYTES = int(environment.number("VOXLOOM_CACHE_GB", default=20) * 1e9)
VOXLOOM_PRIVATE_DATABASE = not os.environ.get("DATABASE_URL")
VOXLOOM_PREPARE_DATABASE = "voxloom.site.schema.prepare_database"

DATABASES = {"default": environment.database(os.environ.get("DATABASE_URL", ""), VOXLOOM_HOME)}

# Read on first use, so that commands which need no key leave the disk alone.
SECRET_KEY = os.environ.get("VOXLOOM_SECRET_KEY") or lazy(home.secret_key, str)(VOXLOOM_HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ROOT_URLCONF = "voxloom.site.urls"
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.staticfiles",
    "pghistory",
    "pgtrigger",
    "voxloom.jobs",
    "corpus",
    "voxloom.site",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "pghistory.middleware.HistoryMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {"django": {"handlers": ["errors"]}, "waitress.queue": {"level": "ERROR"}},
}

UNFOLD = {"SITE_TITLE": "Voxloom", "SITE_HEADER": "Voxloom", "SITE_SYMBOL": "graphic_eq", "SITE_URL": None}
