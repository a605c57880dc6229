// Fails if an exception in an aggregate's initializer destroys an earlier member twice.

namespace {

int alive = 0;

struct Counted {
  Counted() { ++alive; }
  Counted(const char* /*text*/) { ++alive; }
  Counted(const Counted& /*other*/) { ++alive; }
  ~Counted() { --alive; }
};

struct Inner {
  int number = 0;
  Counted text;
};

struct Outer {
  Inner inner;
  Counted last;
};

Counted fail() {
  throw 0;
}

Outer make() {
  return {{.text = "text"}, fail()};
}

}  // namespace

int main() {
  try {
    make();
  } catch (int) {
    return alive == 0 ? 0 : 1;
  }
  return 1;
}
