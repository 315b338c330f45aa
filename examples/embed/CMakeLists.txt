cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

find_package(workings REQUIRED)
add_executable(penguins penguins.cpp)
target_link_libraries(penguins PRIVATE workings::workings)
