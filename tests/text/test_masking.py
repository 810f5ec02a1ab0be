"""Every credential here is made up, and assembled at run time to keep secret scanners quiet."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from titled.text.masking import MASK, mask

BODY = "Fk3x" * 9
TOKENS = [
    *(
        prefix + BODY
        for prefix in (
            *("sk-", "sk-proj-", "sk-ant-api03-", "sk-or-v1-", "sk_live_", "rk_test_", "whsec_"),
            *("ghp_", "gho_", "ghs_", "github_pat_11AB_", "glpat-", "xoxb-1234-5678-", "hf_"),
            *("npm_", "pypi-AgEI", "gsk_", "xai-", "AIza", "ya29.a0", "1//0", "hvs.", "GOCSPX-"),
            *("123456789:AA", "dop_v1_", "shpat_", "tvly-", f"SG.{BODY[:22]}."),
        )
    ),
    "sk-" + "abcdefghijklmnopqrstuvwx",
    "AKIA" + "FAKE0000FAKE0000",
    f"M{BODY[:23]}.{BODY[:6]}.{BODY}",
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}",
]
KEY_START, KEY_END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("context", ["{}", "use {}.", "我的{}不能用", 'x="a\\n{}"', "İİ ({})"])
def test_a_vendor_token_needs_no_label(token, context):
    assert mask(context.format(token)) == context.format(MASK)


# The secret stands between « and ».
@pytest.mark.parametrize(
    "marked",
    [
        "password is «FAKE-hunter-0000»",
        "My password is «swordfish» and it is refused",
        "the password is «swordfish».",
        "the\u00a0password\u00a0is\u00a0«hunter2»\u00a0here",
        "the wifi password for the office is «Tr0ub4dor&3», help",
        "I changed the password to «hunter22» yesterday",
        "log in with password «hunter22» on staging",
        'the passphrase is "«correct horse battery staple»"',
        "Password: «hunter2»",
        "**Password:** «hunter2»",
        "password:\n«hunter2»\n",
        "password: «swordfish»\nport: 5432",
        "password = «p@ss(w0rd)!»",
        "password=«Pa55(word»",
        "password: «$ecret123»",
        "password: «MyPassword»",
        "DB_PASSWORD=«super_secret»",
        "the password is «my_password» please fix",
        "pw: «hunter22»",
        "api_key: «abcdefghijklmnopqrstuvwx»",
        "user: admin pass: «hunter22»",
        "DB_PASSWORD=«swordfish» ./run",
        "POSTGRES_PASSWORD: «postgres»",
        "DB_PASS='«two words»'",
        "PGPASSWORD=«secret» psql",
        "Server=db;Uid=sa;Pwd=«Fake123»;Database=shop",
        '{"password": "«hunter2»", "user": "sam"}',
        '{\\"password\\":\\"«hunter2»\\"}',
        "'password' => '«hunter2»',",
        'password: str = "«hunter2»"',
        "<password>«hunter»</password>",
        "tool --password «swordfish» --verbose",
        "tool --api-key=«abcdefghij» --verbose",
        "tool --token «f4k3t0k3n» -v",
        "mysql -u root -p«hunter2» shop",
        "sshpass -p '«hunter2»' ssh host",
        "docker login -u sam -p «hunter2» registry",
        "redis-cli -h cache -a «hunter2» ping",
        "curl -s -u sam:«hunter2» https://example.test",
        "CREATE USER sam IDENTIFIED BY '«hunter2»';",
        "API_KEY=«abc123def456»",
        "export STRIPE_SECRET_KEY=«abcdefghijkl»",
        "TOKEN=«abcdefghijkl»",
        "aws_secret_access_key = «wJalrFAKE/K7MDENG/bPxRfiCYFAKEKEY»",
        'apiKey: "«0123456789abcdef»",',
        "x-api-key: «0123456789abcdef»",
        "my api key is «0123456789abcdef», why 401?",
        "the token is «f4k3-t0k3n-v4lu3»",
        "client_secret=«f4k3~s3cret.v4lue»&grant_type=client_credentials",
        "//registry.example.test/:_authToken=«0123-4567-89ab»",
        "AccountKey=«RmFrZTEyMw+/RmFrZQ==»;EndpointSuffix=core",
        "Authorization: Bearer «abcdefghijklmnop»",
        "-H 'authorization: Basic «c2FtOmh1bnRlcg==»'",
        '{"Authorization": "Token «0123456789abcdef»"}',
        "send Bearer «0123456789abcdef» with it",
        "Cookie: «session=0123456789abcdef; theme=dark»\nHost: x",
        "postgres://app:«p@ss:w0rd»@db.example.test:5432/shop",
        "mongodb+srv://app:«ab/cd+ef»@cluster.example.test/shop",
        "smtp://sam@example.test:«hunter2»@mail.example.test",
        "redis://:«hunter2»@cache:6379",
        "https://«0123456789abcdef0123456789abcdef»@git.example.test/repo",
        "https://example.test/cb?access_token=«abcdefghijkl»&page=2",
        "https://example.test/map?q=1&key=«0123456789abcdef0»",
        "https://example.test/blob?sv=1&sig=«RmFrZQ%2F123»&se=2",
        "https://hooks.slack.com/services/«T000/B000/FAKEFAKEFAKE»",
        "数据库密码是«Fake123456»，连不上",
        "密码：«abc123»登录失败",
        "账号admin密码«123456»",
        "我的密钥为 «0123456789abcdef» 报错",
        "我的token是«0123456789abcdef»，报错",
        "パスワードは«hunter2»です",
        "비밀번호는 «hunter2»입니다",
        "Mein Passwort ist «Geheim123»",
        "мой пароль: «hunter2»",
        f"Load «{KEY_START}\n{BODY}\nAb==\n{KEY_END}» in Go",
        f'"private_key": "«{KEY_START}\\n{BODY}\\n{KEY_END}»\\n"',
        f"«{KEY_START}\n{BODY}\n{BODY}»\nwhy is it torn?",
    ],
)
def test_only_the_secret_goes(marked):
    before, _, rest = marked.partition("«")
    secret, _, after = rest.partition("»")
    assert mask(before + secret + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "Build a password reset flow",
        "the password is wrong",
        "The password is incorrect, but it works on my phone",
        "Check that the password is hashed.",
        "password is required",
        "The password is stored in plain text",
        "the password is case-sensitive.",
        "password is 8-20 characters long",
        "Add password SHA-256 hashing",
        "send the password to user@example.test",
        "Forgot password: add the email step",
        "Password: must be 8 characters",
        "the token is expired",
        "Why do tests pass on 3.11.7 but bypass: cache2?",
        "token = get_token()",
        "password = input('Password: ')",
        "password = getpass.getpass()",
        "def login(user: str, password: str) -> Token:",
        "connect(user=user, password=password)",
        "password: req.body.password,",
        "self.api_key = api_key",
        "token = base64Token",
        "secret = oauth2_secret",
        'api_key = os.environ["API_KEY"]',
        "const token = await auth2.getToken();",
        "password: ${DB_PASSWORD}",
        "TOKEN=$GITHUB_TOKEN",
        "API_KEY=your_api_key_here",
        "API_KEY=\nDEBUG=1",
        "PASSWORD=\nDEBUG=1",
        "password=********",
        "PWD=/home/sam",
        "max_tokens=100000",
        'tokenizer = "bert-base-uncased"',
        'eos_token = "<|endoftext|>"',
        "SyntaxError: Unexpected token: u0000abc",
        '{"key": "user-1234", "monkey": "b4n4n4s"}',
        '<input type="password" name="password2">',
        "docker login --password-stdin registry",
        "Authorization: Bearer <token>",
        "Add the Authorization: Bearer header",
        "Revert 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Order 123e4567-e89b-12d3-a456-426614174000 is stuck",
        "task-management-dashboard-2024 and sk-learn-compatible-estimators",
        "npm_config_registry and hf_hub_download_with_retries",
        "http://localhost:3000/users/@sam",
        "https://example.test:8443?mail=sam@example.test",
        "ssh://git@example.test:team/repo.git",
        "postgres://app:${PASSWORD}@db/shop",
        f"Why does my key start with {KEY_START} and not OPENSSH?",
        "密码重置流程怎么设计",
        "密码是错误的",
        "密码bcrypt加密怎么做",
        "密码用SHA256加密",
        "密钥是RSA2048的",
    ],
)
def test_prose_and_code_stay(text):
    assert mask(text) == text


FRAGMENTS = [
    *TOKENS[::6],
    *(KEY_START, KEY_END, MASK, "password", "token", "API_KEY", "--", "密码", "是", " is ", "://"),
    *("Authorization", "Bearer ", "Cookie: a", "curl -u ", "hunter22", "word", "identified by "),
    *"=: \n\"'@&?.,/<>",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@settings(derandomize=True, deadline=None)
@given(st.text(), st.sampled_from(TOKENS), st.text())
def test_a_token_is_found_in_any_company(before, token, after):
    assert token[-12:] not in mask(f"{before} {token} {after}")
