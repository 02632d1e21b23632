// Calls commonly used C++ standard library APIs, and prints "done" if all succeed.
#include <cassert>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <random>
#include <thread>

int main() {
    namespace fs = std::filesystem;
    const fs::path directory = fs::temp_directory_path() / "a" / "b";
    assert(fs::create_directories(directory));
    std::ofstream(directory / "file") << 7;
    assert(fs::file_size(directory / "file") == 1 && fs::remove_all(directory) == 2);

    assert(std::thread::hardware_concurrency() > 0);
    assert(std::async(std::launch::async, [] { return 7; }).get() == 7);
    std::this_thread::sleep_until(std::chrono::steady_clock::now() + std::chrono::milliseconds(1));
    std::random_device{}();
    std::cout << "done\n";
}
