// quadriga-sht: spherical harmonic transforms, and whole jobs that are built on them.
#include "apps/sht/commands.hpp"

int main(int argc, char** argv) { return quadriga::app::run(quadriga::app::sht::program(), argc, argv); }
