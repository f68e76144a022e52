cmake_minimum_required(VERSION 3.22)
project(dialogue LANGUAGES CXX)

find_package(assetc REQUIRED COMPONENTS sdk)

add_library(dialogue MODULE dialogue.cpp)
target_link_libraries(dialogue PRIVATE assetc::sdk)
