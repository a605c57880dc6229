cmake_minimum_required(VERSION 3.25)
project(IdleRelus LANGUAGES CXX)

find_package(Tare REQUIRED)

add_executable(idle-relus main.cpp)
target_link_libraries(idle-relus PRIVATE Tare::core)
